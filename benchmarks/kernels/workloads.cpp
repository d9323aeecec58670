#include "benchmarks/kernels/workloads.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <memory>
#include <numbers>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "tests/harness/files.h"

namespace r600cl::bench {
namespace {

using opencl::Range;
using opencl::Session;
using Words = std::vector<u32>;
using Floats = std::vector<float>;

Words random_words(size_t count, u32 seed = 1) {
  Words words(count);
  std::ranges::generate(words, std::mt19937(seed));
  return words;
}

// Small multiples of a quarter: their sums and products are exact, fused or not.
Floats exact_floats(size_t count, u32 seed) {
  Floats floats;
  for (const u32 word : random_words(count, seed)) floats.push_back((float(word % 17) - 8) / 4);
  return floats;
}

// A kernel whose first argument is its output. The others follow in order.
class Launch {
 public:
  Launch(const Session& session, const char* name, size_t output_words) : session_(&session) {
    const std::string path = test::source_path(fmt::format("benchmarks/kernels/{}.cl", name));
    held_->kernel = session.kernel(test::read_file(path), name);
    with(Words(output_words));
  }

  template <class T>
  Launch& with(const std::vector<T>& contents) {
    return with(held_->buffers.emplace_back(session_->buffer(contents)));
  }
  template <class T>
  Launch& with(const T& value) {
    opencl::set_argument(held_->kernel, arguments_++, value);
    return *this;
  }

  template <class T>
  Job over(const Range& global, const Range& local,
           const std::function<bool(const std::vector<T>&)>& is_right) const {
    return {[=, *this] { Session::wait(session_->enqueue(held_->kernel, global, local)); },
            [=, *this] { return is_right(session_->read<T>(held_->buffers[0])); }};
  }

 private:
  struct Held {
    opencl::Kernel kernel;
    std::vector<opencl::Buffer> buffers;
  };

  const Session* session_;
  std::shared_ptr<Held> held_ = std::make_shared<Held>();
  cl_uint arguments_ = 0;
};

using Sha1 = std::array<u32, 5>;

Sha1 sha1_last_block(Sha1 state, const Sha1& message) {
  std::array<u32, 80> w{};
  std::ranges::copy(message, w.begin());
  w[5] = 0x80000000;
  w[15] = (64 + 20) * 8;
  Sha1 v = state;
  for (size_t i = 0; i < w.size(); ++i) {
    if (i >= 16) w[i] = std::rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    const auto [a, b, c, d, e] = v;
    const std::array mixed{(d ^ (b & (c ^ d))) + 0x5A827999, (b ^ c ^ d) + 0x6ED9EBA1,
                           ((b & c) | (d & (b | c))) + 0x8F1BBCDC, (b ^ c ^ d) + 0xCA62C1D6};
    v = {std::rotl(a, 5) + mixed[i / 20] + e + w[i], a, std::rotl(b, 30), c, d};
  }
  std::ranges::transform(state, v, state.begin(), std::plus{});
  return state;
}

Job pbkdf2(const Session& session, u32 scale) {
  constexpr u32 kIterations = 8;
  const size_t items = 2560 * scale;
  const Words records = random_words(15 * items);
  return Launch(session, "pbkdf2", 5 * items)
      .with(records)
      .with(kIterations)
      .over<Sha1>({items}, {64}, [=](const std::vector<Sha1>& keys) {
        for (size_t id = 0; id < items; ++id) {
          std::array<Sha1, 3> record{};
          for (size_t i = 0; i < 15; ++i) record[i / 5][i % 5] = records[15 * id + i];
          auto [inner, outer, u] = record;
          Sha1 key = u;
          for (u32 i = 0; i < kIterations; ++i) {
            u = sha1_last_block(outer, sha1_last_block(inner, u));
            std::ranges::transform(key, u, key.begin(), std::bit_xor{});
          }
          if (key != keys[id]) return false;
        }
        return true;
      });
}

// SHA-256 takes its constants from the fractions of the primes' square and cube roots.
Words root_fractions(size_t count, double power) {
  Words fractions;
  for (u32 number = 2; fractions.size() < count; ++number) {
    u32 divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor != number) continue;
    fractions.push_back(static_cast<u32>(std::fmod(std::pow(number, power), 1) * 0x1p32));
  }
  return fractions;
}

using Sha256 = std::array<u32, 8>;

void sha256_block(Sha256& state, const u32* block) {
  static const Words kRounds = root_fractions(64, 1.0 / 3);
  using std::rotr;
  std::array<u32, 64> w{};
  Sha256 v = state;
  for (size_t i = 0; i < w.size(); ++i) {
    w[i] = i < 16 ? block[i]
                  : w[i - 16] + w[i - 7] +
                        (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) +
                        (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
    const auto [a, b, c, d, e, f, g, h] = v;
    const u32 t1 =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + (g ^ (e & (f ^ g))) + kRounds[i] + w[i];
    const u32 t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) | (c & (a | b)));
    v = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  std::ranges::transform(state, v, state.begin(), std::plus{});
}

Job sha256(const Session& session, u32 scale) {
  constexpr u32 kBlocks = 4;
  const size_t items = 5120 * scale;
  const Words messages = random_words(items * kBlocks * 16);
  return Launch(session, "sha256", 8 * items)
      .with(messages)
      .with(kBlocks)
      .over<Sha256>({items}, {64}, [=](const std::vector<Sha256>& digests) {
        Sha256 initial{};
        std::ranges::copy(root_fractions(8, 0.5), initial.begin());
        for (size_t id = 0; id < items; ++id) {
          Sha256 state = initial;
          for (u32 i = 0; i < kBlocks; ++i) sha256_block(state, &messages[(id * kBlocks + i) * 16]);
          if (state != digests[id]) return false;
        }
        return true;
      });
}

Job sgemm(const Session& session, u32 scale) {
  constexpr u32 kDepth = 128;
  constexpr u32 kWidth = 512;
  const size_t rows = 256 * scale;
  const Floats a = exact_floats(rows * kDepth, 1);
  const Floats b = exact_floats(kDepth * kWidth, 2);
  return Launch(session, "sgemm", rows * kWidth)
      .with(a)
      .with(b)
      .with(kDepth / 4)
      .with(kWidth / 4)
      .over<float>({kWidth / 8, rows / 8}, {8, 8}, [=](const Floats& c) {
        Floats expected(c.size());
        for (size_t i = 0; i < a.size(); ++i) {
          for (size_t column = 0; column < kWidth; ++column) {
            expected[i / kDepth * kWidth + column] += a[i] * b[i % kDepth * kWidth + column];
          }
        }
        return c == expected;
      });
}

Job saxpy(const Session& session, u32 scale) {
  constexpr float kFactor = 1.5;
  const u32 count = (scale << 19) - 7;
  const Floats x = exact_floats(count, 1);
  const Floats y = exact_floats(count, 2);
  return Launch(session, "saxpy", count)
      .with(x)
      .with(y)
      .with(kFactor)
      .with(count)
      .over<float>({round_up(count, 256)}, {256}, [=](const Floats& z) {
        Floats expected(count);
        for (u32 i = 0; i < count; ++i) expected[i] = kFactor * x[i] + y[i];
        return z == expected;
      });
}

Job stencil(const Session& session, u32 scale) {
  constexpr u32 kWidth = 1024;
  const u32 height = 256 * scale;
  const Floats in = exact_floats(kWidth * height, 1);
  return Launch(session, "stencil", in.size())
      .with(in)
      .with(kWidth)
      .with(height)
      .over<float>({kWidth, height}, {64, 4}, [=](const Floats& out) {
        Floats expected = in;
        for (size_t at = kWidth; at < in.size() - kWidth; ++at) {
          if (at % kWidth == 0 || at % kWidth == kWidth - 1) continue;
          expected[at] =
              in[at] / 2 + (in[at - 1] + in[at + 1] + in[at - kWidth] + in[at + kWidth]) / 8;
        }
        return out == expected;
      });
}

Job reduction(const Session& session, u32 scale) {
  const size_t work_groups = 128 * scale;
  const Words in = random_words(work_groups * 256 * 16);
  return Launch(session, "reduction", work_groups)
      .with(in)
      .with(static_cast<u32>(in.size()))
      .with(opencl::LocalBytes{256 * sizeof(u32)})
      .over<u32>({work_groups * 256}, {256}, [=](const Words& sums) {
        Words expected(work_groups);
        for (size_t i = 0; i < in.size(); ++i) expected[i / 256 % work_groups] += in[i];
        return sums == expected;
      });
}

// Each work-group of 256 rewrites 512 words, as `rewrite` does.
Job by_512(const Session& session, const char* name, size_t work_groups,
           void (*rewrite)(std::span<u32>)) {
  const Words in = random_words(work_groups * 512);
  return Launch(session, name, in.size())
      .with(in)
      .over<u32>({work_groups * 256}, {256}, [=](const Words& out) {
        Words expected = in;
        for (size_t i = 0; i < work_groups; ++i) rewrite(std::span(expected).subspan(i * 512, 512));
        return out == expected;
      });
}

Job scan(const Session& session, u32 scale) {
  return by_512(session, "scan", 256 * scale, [](std::span<u32> words) {
    u32 sum = 0;
    for (u32& word : words) sum += std::exchange(word, sum);
  });
}

Job bitonic(const Session& session, u32 scale) {
  return by_512(session, "bitonic", 128 * scale,
                [](std::span<u32> words) { std::ranges::sort(words); });
}

Job histogram(const Session& session, u32 scale) {
  const size_t work_groups = 64 * scale;
  const Words words = random_words(work_groups * 256 * 16);
  return Launch(session, "histogram", work_groups * 256)
      .with(words)
      .with(static_cast<u32>(words.size()))
      .over<u32>({work_groups * 256}, {256}, [=](const Words& counts) {
        Words expected(counts.size());
        for (size_t i = 0; i < words.size(); ++i) {
          for (u32 shift = 0; shift < 32; shift += 8) {
            ++expected[i / 256 % work_groups * 256 + (words[i] >> shift & 255)];
          }
        }
        return counts == expected;
      });
}

Job fft(const Session& session, u32 scale) {
  using Points = std::vector<std::complex<float>>;
  constexpr size_t kSize = 256;
  const size_t transforms = 512 * scale;
  const Floats in = exact_floats(2 * kSize * transforms, 1);
  Points turns;
  for (size_t k = 0; k < kSize; ++k) {
    turns.emplace_back(std::polar(1.0, -2 * std::numbers::pi * double(k) / kSize));
  }
  return Launch(session, "fft", in.size())
      .with(in)
      .with(turns)
      .over<std::complex<float>>({transforms * 64}, {64}, [=](const Points& out) {
        // The sum that defines it is slow, so one point in 17 is checked.
        for (size_t at = 0; at < out.size(); at += 17) {
          const float* signal = &in[2 * round_down(at, kSize)];
          std::complex<float> sum;
          for (size_t n = 0; n < kSize; ++n) {
            sum += std::complex(signal[2 * n], signal[2 * n + 1]) * turns[n * at % kSize];
          }
          if (!(std::abs(sum - out[at]) < 1e-3F)) return false;
        }
        return true;
      });
}

Job random64(const Session& session, u32 scale) {
  constexpr u32 kDraws = 128;
  std::vector<u64> seeds(16384 * scale);
  std::ranges::generate(seeds, std::mt19937_64());
  return Launch(session, "random64", 2 * seeds.size())
      .with(seeds)
      .with(kDraws)
      .over<u64>({seeds.size()}, {256}, [=](const std::vector<u64>& sums) {
        return std::ranges::equal(sums, seeds, [](u64 sum, u64 state) {
          for (u32 i = 0; i < kDraws; ++i) {
            state ^= state >> 12;
            state ^= state << 25;
            state ^= state >> 27;
            sum -= state * 0x2545F4914F6CDD1D;
          }
          return sum == 0;
        });
      });
}

Job mandelbrot(const Session& session, u32 scale) {
  constexpr u32 kWidth = 256;
  constexpr u32 kLimit = 200;
  constexpr float kStepX = 2.5F / kWidth;
  const u32 height = 128 * scale;
  const float step_y = 2.5F / float(height);
  return Launch(session, "mandelbrot", kWidth * height)
      .with(kStepX)
      .with(step_y)
      .with(kLimit)
      .over<u32>({kWidth, height}, {16, 16}, [=](const Words& steps) {
        size_t different = 0;
        for (size_t at = 0; at < steps.size(); ++at) {
          const size_t row = at / kWidth;
          const std::complex<float> c(float(at % kWidth) * kStepX - 2, float(row) * step_y - 1.25F);
          u32 count = 0;
          for (std::complex<float> z; count < kLimit && std::norm(z) <= 4; ++count) z = z * z + c;
          different += count != steps[at] ? 1 : 0;
        }
        // Near the set's edge, the count depends on whether multiply-adds are fused.
        return different <= steps.size() / 100;
      });
}

}  // namespace

std::span<const Workload> workloads() {
  static constexpr auto kAll = std::to_array<Workload>({{"pbkdf2", pbkdf2},
                                                        {"sha256", sha256},
                                                        {"sgemm", sgemm},
                                                        {"saxpy", saxpy},
                                                        {"stencil", stencil},
                                                        {"reduction", reduction},
                                                        {"scan", scan},
                                                        {"histogram", histogram},
                                                        {"bitonic", bitonic},
                                                        {"fft", fft},
                                                        {"random64", random64},
                                                        {"mandelbrot", mandelbrot}});
  return kAll;
}

const Workload& workload_named(std::string_view name) {
  const std::span all = workloads();
  const auto found = std::ranges::find(all, name, &Workload::name);
  if (found == all.end()) throw std::runtime_error(fmt::format("no workload is named {}", name));
  return *found;
}

}  // namespace r600cl::bench
