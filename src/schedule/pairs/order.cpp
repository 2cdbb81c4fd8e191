#include "schedule/pairs/order.hpp"

#include <vector>

namespace perfgate::schedule {
namespace {

std::mt19937_64 generator_for(std::uint64_t seed, std::string_view name) {
  std::vector<std::uint32_t> words{static_cast<std::uint32_t>(seed),
                                   static_cast<std::uint32_t>(seed >> 32)};
  for (const char letter : name) words.push_back(static_cast<unsigned char>(letter));
  std::seed_seq sequence(words.begin(), words.end());
  // Filling the whole state from the sequence would take ten times as long.
  std::array<std::uint32_t, 2> mixed{};
  sequence.generate(mixed.begin(), mixed.end());
  return std::mt19937_64(std::uint64_t{mixed[0]} << 32 | mixed[1]);
}

}  // namespace

PairOrder::PairOrder(std::uint64_t seed, std::string_view benchmark)
    : random_(generator_for(seed, benchmark)) {}

std::array<Side, 2> PairOrder::next(std::size_t warm_up) {
  const bool second_of_two = pairs_ > warm_up && (pairs_ - warm_up) % 2 == 1;
  last_leader_ = second_of_two ? other(last_leader_) : both_sides.at(random_() % 2);
  ++pairs_;
  return {last_leader_, other(last_leader_)};
}

}  // namespace perfgate::schedule
