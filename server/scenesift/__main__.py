"""`python -m scenesift`, the same as the `scenesift` command."""

from scenesift.controller.cli.commands import main

if __name__ == "__main__":
    main()
