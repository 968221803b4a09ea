from pcagrade.cli import main

main()
