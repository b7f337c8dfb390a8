import sys

sys.exit("changed my mind")
