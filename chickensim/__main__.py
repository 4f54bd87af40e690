from chickensim.cli import main

main()
