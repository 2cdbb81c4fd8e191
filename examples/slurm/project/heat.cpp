// Heat diffusion in a box that is cut into slabs along x. Usage: heat NX NY NZ STEPS
#include <mpi.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Slab {
  std::size_t planes;  // Its own. There is a halo plane on each side of them.
  std::size_t row;
  std::size_t plane;
  int below;  // The neighbours' ranks.
  int above;
};

void fill_boundary(const Slab& slab, std::vector<double>& heat) {
  const std::size_t plane = slab.plane;
  const std::size_t values_per_message = plane;
  const auto shift = [&](std::size_t from, int to_rank, std::size_t to, int from_rank) {
    const auto count = static_cast<int>(values_per_message);
    for (std::size_t at = 0; at < plane; at += values_per_message) {
      MPI_Sendrecv(&heat[from * plane + at], count, MPI_DOUBLE, to_rank, 0, &heat[to * plane + at],
                   count, MPI_DOUBLE, from_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  };
  if (slab.below == MPI_PROC_NULL && slab.above == MPI_PROC_NULL) return;
  shift(1, slab.below, slab.planes + 1, slab.above);
  shift(slab.planes, slab.above, 0, slab.below);
}

void diffuse(const Slab& slab, const std::vector<double>& heat, std::vector<double>& next) {
  for (std::size_t i = slab.plane; i < (slab.planes + 1) * slab.plane; ++i) {
    const double around = heat[i - 1] + heat[i + 1] + heat[i - slab.row] + heat[i + slab.row] +
                          heat[i - slab.plane] + heat[i + slab.plane];
    next[i] = 0.4 * heat[i] + 0.1 * around;
  }
}

struct Spread {
  double least = 0;
  double mean = 0;
  double most = 0;
};

Spread across_ranks(double seconds, int ranks) {
  Spread spread;
  MPI_Allreduce(&seconds, &spread.least, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  MPI_Allreduce(&seconds, &spread.mean, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&seconds, &spread.most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  spread.mean /= ranks;
  return spread;
}

struct Region {
  const char* name;
  std::size_t calls;
  Spread seconds;
};

// In the layout of AMReX's TinyProfiler. `kind` is Excl or Incl.
void print_table(const char* kind, const std::vector<Region>& regions, double total) {
  const std::string rule(70, '-');
  std::printf("\n%s\nName             NCalls  %s. Min  %s. Avg  %s. Max   Max %%\n%s\n",
              rule.c_str(), kind, kind, kind, rule.c_str());
  for (const auto& [name, calls, seconds] : regions) {
    std::printf("%-16s %6zu %10.4g %10.4g %10.4g %6.2f%%\n", name, calls, seconds.least,
                seconds.mean, seconds.most, 100 * seconds.most / total);
  }
  std::printf("%s\n", rule.c_str());
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) return 2;
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto number = [&](int place) { return std::stoul(arguments[place]); };
  const Slab slab{number(1) / static_cast<std::size_t>(ranks), number(3), number(2) * number(3),
                  rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
  const std::size_t steps = number(4);
  std::vector<double> heat((slab.planes + 2) * slab.plane, 1.0 + rank);
  std::vector<double> next = heat;

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  double filling = 0;
  double diffusing = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    const double before = MPI_Wtime();
    fill_boundary(slab, heat);
    const double between = MPI_Wtime();
    diffuse(slab, heat, next);
    std::swap(heat, next);
    filling += between - before;
    diffusing += MPI_Wtime() - between;
  }
  const double evolving = MPI_Wtime() - start;

  const Spread total = across_ranks(evolving, ranks);
  const Region fill{"FillBoundary()", steps, across_ranks(filling, ranks)};
  const Region solve{"Diffuse()", steps, across_ranks(diffusing, ranks)};
  const Region rest{"Evolve()", 1, across_ranks(evolving - filling - diffusing, ranks)};
  if (rank == 0) {
    std::printf(
        "TinyProfiler total time across processes [min...avg...max]: %.4g ... %.4g ... %.4g\n",
        total.least, total.mean, total.most);
    print_table("Excl", {solve, fill, rest}, total.most);
    print_table("Incl", {{"Evolve()", 1, total}, solve, fill}, total.most);
  }
  MPI_Finalize();
}
