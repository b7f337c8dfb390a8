package judger

// cpuSeconds counts nothing, as a clock on Windows is plain wall time.
func cpuSeconds() float64 {
	return 0
}
