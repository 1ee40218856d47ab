import sys

from elbowroom.process import main

sys.exit(main())
