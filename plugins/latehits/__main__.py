from latehits.cli.app import main

main()
