from support.core.libraries import *
