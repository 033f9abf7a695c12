#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

// A thread pool for parallel loops, with little enough latency to split a single training step.
namespace tabmlp {

// The calling thread takes tasks too. A pool lives for one call of the library, so that no thread
// is left running when the host process forks.
class ThreadPool {
 public:
  explicit ThreadPool(int threads) : size_(threads > 1 ? threads : 1) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] int size() const { return size_; }

  // Calls task(index, thread) for each index below `count`, with thread below size(), and waits.
  // If tasks throw, the exception of the lowest index is rethrown. Not re-entrant.
  template <class Task>
  void run(std::size_t count, const Task& task) {
    if (size_ == 1 || count <= 1) {
      for (std::size_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    run_in_parallel(count, &task, [](const void* erased, std::size_t index, int thread) {
      (*static_cast<const Task*>(erased))(index, thread);
    });
  }

 private:
  using Call = void (*)(const void* task, std::size_t index, int thread);

  void run_in_parallel(std::size_t count, const void* task, Call call);
  void serve(int thread);
  void take_tasks(int thread);

  int size_;
  std::vector<std::thread> workers_;  // started on first need
  const void* task_ = nullptr;
  Call call_ = nullptr;
  std::int64_t count_ = 0;
  std::atomic<std::int64_t> unclaimed_{0};
  std::atomic<std::int32_t> unfinished_{0};
  std::atomic<std::int32_t> round_{0};
  std::atomic<bool> closing_{false};

  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::atomic<std::int64_t> failed_index_{0};
};

}  // namespace tabmlp
