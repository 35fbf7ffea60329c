from blackwell_build.cli import main

main()
