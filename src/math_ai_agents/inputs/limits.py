"""The largest inputs that any chapter takes. Each schema holds the limits of its own fields."""

MAX_FILE_BYTES = 500_000_000
MAX_ITEMS = 5_000_000  # states, actions or observations
MAX_DENSE_CELLS = 50_000_000  # numbers in a table that has to be held in full
MAX_MAGNITUDE = 1e100  # leaves room to square a sum of rewards
MAX_SECONDS = 86_400  # in a time limit
ROW_TOLERANCE = 1e-5  # how far from 1 a row of probabilities may sum
MAX_FAULTS_OF_A_KIND = 20  # in one table; the rest are counted
