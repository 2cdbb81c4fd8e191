#include <list>
#include <string>

std::string bench_join() {
  const std::string word = "word ";
  std::string text;
  for (int i = 0; i < 1000; ++i) text += word;
  return text;
}

std::size_t bench_remember() {
  static std::list<std::string> history;
  history.clear();
  history.emplace_back(100, 'x');
  return history.size();
}
