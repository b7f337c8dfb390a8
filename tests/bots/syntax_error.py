def play(:
