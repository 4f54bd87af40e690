"""The largest inputs that are accepted. Each lies well above real use, and is refused at once when passed."""

MAX_ROUNDS = 10**11
MAX_BOTS = 200
MAX_JOBS = 1024
MAX_SEED = 2**63 - 1

MAX_TOML_BYTES = 2**20
MAX_RECORDS_BYTES = 256 * 2**20
MAX_BOT_BYTES = 64 * 2**20
