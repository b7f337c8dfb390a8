CXXFLAGS = -std=c++17 -O2 -Wall -Wextra

main: $(wildcard *.cpp *.hpp)
	$(CXX) $(CXXFLAGS) $(wildcard *.cpp) -o main
