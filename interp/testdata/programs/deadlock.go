package main

import (
	"fmt"
	"log"
	"os"
	"sync"
	"time"
)

func main() {
	logger := log.New(os.Stdout, "log: ", log.Lshortfile|log.Lmsgprefix)
	logger.Println("a line")
	logger.Output(1, "another")
	results := make(chan int)
	var group sync.WaitGroup
	group.Go(func() {
		time.Sleep(500 * time.Millisecond) // A sleeper is not deadlocked.
		results <- 1
		results <- 2
	})
	fmt.Println(<-results)
	group.Wait()
}
