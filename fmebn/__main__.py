import sys

from fmebn.cli import main

sys.exit(main())
