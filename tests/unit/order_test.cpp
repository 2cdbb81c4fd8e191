#include "schedule/pairs/order.hpp"

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

std::string leaders(std::uint64_t seed, std::size_t warm_up) {
  schedule::PairOrder order(seed, "parse");
  std::string text;
  for (std::size_t i = 0; i < warm_up + 64; ++i) text += name_of(order.next(warm_up)[0]).front();
  return text.substr(warm_up);
}

}  // namespace

TEST_CASE("each side leads one of every two counted pairs") {
  const std::string text = leaders(7, GENERATE(0U, 1U, 2U));
  for (std::size_t i = 0; i < text.size(); i += 2) CHECK(text[i] != text[i + 1]);
  CHECK_THAT(text, has("bb") && has("hh"));
}

TEST_CASE("the seed fixes the order") {
  CHECK(leaders(7, 1) == leaders(7, 1));
  CHECK(leaders(7, 1) != leaders(8, 1));
}

}  // namespace perfgate::testing
