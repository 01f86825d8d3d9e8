from vadviz.cli import main

raise SystemExit(main())
