"""The library under a project's top level. A project holds only the packages that it needs.

Its interface is the `__all__` of each module and package that has one:

about, answers, runs, settings, splits   what data.py, model.py and task.py are given and return
predicting                               loading a run, and the command line of predict.py
torch, sklearn                           the bookkeeping around training
tables, table_file                       a table's features and split, and reading your own table
images.sets, photos, download            images, pretrained backbones, and MNIST's files
augment, layers                          for convolutional networks

It learns what it needs from arguments and return values, so the top level's names are yours to
change. `scaffold update` renews it.
"""

import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent

# A script of the project names the libraries that are missing, before it fails to import one.
if Path(sys.argv[0]).resolve().parent == PROJECT and (PROJECT / "pyproject.toml").is_file():
    from .core.libraries import check_libraries

    check_libraries(PROJECT)
