"""A partially observable Markov decision process."""

from dataclasses import dataclass

from math_ai_agents.models.arrays import Bools, Floats, Matrix


@dataclass(frozen=True, eq=False)
class POMDP:
    """Every action is on offer in every state, because the agent cannot tell the states apart.

    Attributes:
        transition: For each action, P(next state | state), state by next state.
        observation: For each action, P(observation | next state), next state by observation.
        reward: The expected reward, action by state.
        discount: Between 0 and 1, both included.
        terminal: Which states end the episode. They stay put and pay 0 under every action.
    """

    transition: tuple[Matrix, ...]
    observation: tuple[Matrix, ...]
    reward: Floats
    discount: float
    terminal: Bools

    @property
    def n_actions(self) -> int:
        return int(self.reward.shape[0])

    @property
    def n_states(self) -> int:
        return int(self.reward.shape[1])

    @property
    def n_observations(self) -> int:
        return int(self.observation[0].shape[1])
