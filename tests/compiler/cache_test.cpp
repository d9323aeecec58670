#include "compiler/client/cache.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

namespace fs = std::filesystem;

constexpr u64 kLimit = 64 * kKiB;

Recipe recipe_of(int number) { return {.family = kChip, .source = fmt::format("// {}", number)}; }

std::vector<u8> binary_of(const Recipe& recipe) {
  return write_binary({.identity = std::string(identity()),
                       .recipe = recipe,
                       .program = Program{.constants = std::vector<u8>(3000, 1)}});
}

class DiskCache : public testing::Test {
 protected:
  void store(int number) const {
    cache.store(recipe_of(number), Backend::Own, binary_of(recipe_of(number)));
  }

  // A hit must be whole and the right one.
  bool has(int number) const {
    const std::optional<Binary> hit = cache.find(recipe_of(number), Backend::Own);
    if (hit && write_binary(*hit) != binary_of(recipe_of(number)))
      throw std::runtime_error("a wrong hit");
    return hit.has_value();
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const fs::path& file : fs::directory_iterator(directory)) {
      if (file.stem() != "tally") paths.push_back(file);
    }
    return paths;
  }

  u64 bytes_held() const {
    u64 total = 0;
    for (const fs::path& file : entries()) total += fs::file_size(file);
    return total;
  }

  test::TemporaryDirectory folder;
  std::string directory = folder / "new/cache";
  Cache cache{directory, kLimit};
};

TEST_F(DiskCache, IsKeyedOnSourceOptionsChipAndBackEnd) {
  store(1);
  EXPECT_TRUE(has(1));
  EXPECT_FALSE(has(2));
  EXPECT_FALSE(cache.find(recipe_of(1), Backend::Llvm));
  EXPECT_FALSE(Cache(directory, kLimit, {"sink"}).find(recipe_of(1), Backend::Own));
  Recipe other = recipe_of(1);
  other.options = "-w";
  EXPECT_FALSE(cache.find(other, Backend::Own));
  other = recipe_of(1);
  other.family = hw::Family::Cayman;
  EXPECT_FALSE(cache.find(other, Backend::Own));
}

TEST_F(DiskCache, PassesOverAnotherCompilersEntry) {
  cache.store(recipe_of(1), Backend::Own,
              write_binary({.identity = "other", .recipe = recipe_of(1), .program = Program()}));
  EXPECT_FALSE(has(1));
}

TEST_F(DiskCache, MissesADamagedEntryAndThenMendsIt) {
  store(1);
  const std::string path = entries().at(0);
  const std::string whole = test::read_file(path);
  const std::vector<u8> another = binary_of(recipe_of(2));
  std::string changed = whole;
  changed[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), changed,
                                     std::string(another.begin(), another.end())}) {
    test::write_file(path, damaged);
    EXPECT_FALSE(has(1));
    store(1);
    EXPECT_TRUE(has(1));
  }
}

TEST_F(DiskCache, IsPrivateToItsUser) {
  const mode_t mask = umask(0);
  store(1);
  umask(mask);
  EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all);
  const fs::path entry = entries().at(0);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(has(1));
}

TEST_F(DiskCache, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  store(0);
  test::write_file(directory + "/notes.txt", "");
  for (int i = 1; i < 100; ++i) {
    for (const fs::path& file : entries()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
    }
    ASSERT_TRUE(has(0));
    store(i);
    ASSERT_TRUE(has(i));
    ASSERT_LE(bytes_held(), kLimit);
  }
  EXPECT_FALSE(has(1));
  EXPECT_TRUE(fs::exists(directory + "/notes.txt"));
}

TEST_F(DiskCache, LeavesNoHalfEntryWhenThereIsNoRoom) {
  store(1);
  const auto store_without_room = [&] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    store(2);
    _exit(has(1) && !has(2) && entries().size() == 1 ? 0 : 1);
  };
  EXPECT_EXIT(store_without_room(), testing::ExitedWithCode(0), "");
}

TEST_F(DiskCache, GivesOnlyWholeEntriesWhileProcessesRace) {
  std::vector<pid_t> racers;
  for (int racer = 0; racer < 4; ++racer) {
    if (racers.emplace_back(fork()) != 0) continue;
    [&]() noexcept {
      for (int i = 0; i < 300; ++i) {
        if (!has(i % 23)) store(i % 23);
      }
    }();
    _exit(0);
  }
  for (const pid_t racer : racers) {
    int status = -1;
    waitpid(racer, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_GT(bytes_held(), 0);
  EXPECT_LE(bytes_held(), 2 * kLimit);
}

// A copy of the command that has no worker beside it can build only from the cache.
class CachedBuilds : public testing::Test {
 protected:
  CachedBuilds() {
    for (const char* name : {"bin", "first", "second"}) fs::create_directory(folder / name);
    fs::copy_file(test::build_path("bin/r600cl"), folder / "bin/r600cl");
    test::write_file(folder / "k.cl", "#include <value.h>\n" + kernel_with("*out = VALUE;"));
    test::write_file(folder / "second/value.h", "#define VALUE 1\n");
  }

  test::Finished compile(const std::string& command, const std::string& cache) const {
    return test::run_command({"R600CL_CACHE_DIR=" + folder / cache, command, "compile", "-I",
                              folder / "first", "-I", folder / "second", folder / "k.cl"});
  }

  std::string build_listing(const std::string& cache = "cache") const {
    const test::Finished finished = compile(test::build_path("bin/r600cl"), cache);
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.errors, "");
    return finished.output;
  }

  std::string cached_listing() const { return compile(folder / "bin/r600cl", "cache").output; }

  test::TemporaryDirectory folder;
};

TEST_F(CachedBuilds, NeedNoWorkerUntilAnIncludedFileChangesOrIsHidden) {
  std::set<std::string> listings;
  for (const char* header : {"second/value.h", "second/value.h", "first/value.h"}) {
    test::write_file(folder / header, fmt::format("#define VALUE {}\n", 100 + listings.size()));
    EXPECT_EQ(cached_listing(), "");
    const std::string listing = build_listing();
    EXPECT_EQ(cached_listing(), listing);
    EXPECT_TRUE(listings.insert(listing).second);
  }
}

TEST_F(CachedBuilds, LeaveOutProgramsThatReadTheClock) {
  test::write_file(folder / "second/value.h", "#define VALUE __TIME__[7]\n");
  build_listing();
  EXPECT_EQ(cached_listing(), "");
}

// A file in the directory's place stops root too.
TEST_F(CachedBuilds, SucceedWhereTheCacheCannotBeWritten) {
  const std::string expected = build_listing();
  EXPECT_EQ(build_listing("k.cl/cache"), expected);
  fs::create_directory(folder / "read-only");
  fs::permissions(folder / "read-only", fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_EQ(build_listing("read-only"), expected);
}

}  // namespace
}  // namespace r600cl::compiler
