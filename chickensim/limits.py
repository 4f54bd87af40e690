"""The largest inputs that are accepted. Each lies well above real use, and is refused at once when passed."""

MAX_ROUNDS = 10**11
MAX_BOTS = 200
MAX_BOT_FILES = 1000  # that are named at once, helpers among them
MAX_JOBS = 1024
MAX_SEED = 2**63 - 1
MAX_TOTAL = 10**9  # a seat's score in a game

MAX_PARTS = 1000
MAX_PART_CELLS = 2000
MAX_STUDY_CELLS = 10_000

MAX_NUMBER_LENGTH = 100
MAX_TOML_DEPTH = 16
MAX_TOML_TOKENS = 50_000
MAX_TOML_BYTES = 2**20
MAX_RECORDS_BYTES = 256 * 2**20
MAX_BOT_BYTES = 64 * 2**20
MAX_ZIP_BYTES = 2**30  # of a zip file, and of the entries that come out of it
MAX_ZIP_FILES = 50_000
