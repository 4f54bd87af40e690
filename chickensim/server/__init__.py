"""`serve`: a table in the browser.

`api` listens, `guard` admits a request, and `routes` answers it. The saved file is all there is to a game, so a request
reads it, makes one change and writes it again. The pages in `templates/` draw the table with the viewer's scripts.
"""
