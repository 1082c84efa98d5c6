package memory

func adviseHugePages([]byte) {}
