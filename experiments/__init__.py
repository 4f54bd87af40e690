"""Studies, the training of the champion, and the speed benchmark."""
