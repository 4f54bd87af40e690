"""The folders that runs and studies are saved in."""
