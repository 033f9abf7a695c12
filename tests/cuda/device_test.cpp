#include <gmock/gmock.h>

#include "mlp/cuda/backend.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

TEST(Device, CudaWithoutAGpuSaysWhy) {
  if (!cuda::obstacle()) GTEST_SKIP() << "there is a GPU";
  EXPECT_THAT([] { train(sample_table(50), recipe("device = 'cuda'")); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(*cuda::obstacle())));
}

}  // namespace
}  // namespace tabmlp
