from support.core.files import *
from support.core.spreadsheets import *
