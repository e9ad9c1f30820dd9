"""The plots, drawn by the same code for the window and for files.

matplotlib is slow to import, so import these modules where a plot is drawn. `palette` is quick.
"""
