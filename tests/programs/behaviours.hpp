// The rows of behaviours.tsv, which tests/e2e/conformance_test.cpp describes.
#pragma once

#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

struct Behaviour {
  std::string name;
  std::string action;
  double cost = 0;
  double first = 0;
  long period = 0;
  long calls = 0;
  inline static bool is_filled = false;

  [[nodiscard]] bool fails() const { return action == (is_filled ? "clash" : "need"); }
  [[nodiscard]] bool is_real() const { return action == "sleep" || action == "thread"; }

  void set_up() const {
    if (action == "set-up") std::this_thread::sleep_for(std::chrono::duration<double>(first));
    if (action == "chatter") std::cout << "BM_Other 12 ns 12 ns 100\n{\"benchmarks\": <";
  }

  // Returns its scripted seconds.
  double call() {
    const auto sleep = [this] { std::this_thread::sleep_for(std::chrono::duration<double>(cost)); };
    if (action == "sleep") sleep();
    if (action == "thread") std::thread(sleep).join();
    is_filled = is_filled || action == "fill";
    if (action == "use" && !is_filled) return 1e-6;
    ++calls;
    if (action == "fixed" && calls > 25) return 1e-6;
    const bool is_due = period > 0 && calls % period == 0;
    return cost + (calls == 1 && action.empty() ? first : 0) +
           (is_due ? 7 * cost * static_cast<double>(period) : 0);
  }
};

inline std::vector<Behaviour>& behaviours() {
  static std::vector<Behaviour> all = [] {
    std::vector<Behaviour> rows;
    std::ifstream file("behaviours.tsv");
    for (Behaviour row; std::getline(file >> std::ws, row.name, '\t') &&
                        std::getline(file, row.action, '\t') &&
                        file >> row.cost >> row.first >> row.period;)
      rows.push_back(row);
    return rows;
  }();
  return all;
}
