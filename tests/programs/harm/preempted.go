// Go stops a loop without calls by a signal, and exits by a bare system call.
package main

// static int answer(void) { return 42; }
import "C"
import (
	"fmt"
	"runtime"
)

func main() {
	go func() {
		for {
		}
	}()
	for i := 0; i < 20; i++ {
		runtime.GC()
	}
	fmt.Println(C.answer())
}
