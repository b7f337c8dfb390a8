from judger.cli import main

main()
