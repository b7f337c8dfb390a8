# judger puts its SDK on the include path, and `judger pack` copies it here.
CXXFLAGS = -std=c++17 -O2 -Wall -Wextra

main: $(wildcard *.cpp *.hpp)
	$(CXX) $(CXXFLAGS) -I. $(wildcard *.cpp) -o main
