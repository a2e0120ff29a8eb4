from knn_cli.cli.app import main

main()
