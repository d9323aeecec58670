// Creating buffers, and the calls that take any memory object.
#include "runtime/core/memory/memory.h"

#include <fmt/core.h>

#include "compiler/abi/abi.h"
#include "runtime/api/answer.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory/checks.h"
#include "runtime/core/queue/transfers.h"

namespace r600cl::runtime {
namespace {

Ref<Buffer> create_buffer(Context& context, cl_mem_flags flags, size_t size, void* host_ptr) {
  check_flags(flags);
  if (size == 0 || size > context.largest_allocation()) {
    throw Error(CL_INVALID_BUFFER_SIZE, fmt::format("a buffer has from 1 to {} bytes, not {}",
                                                    context.largest_allocation(), size));
  }
  check_host_pointer(flags, host_ptr);
  return make<Buffer>(context, flags, size, host_ptr);
}

}  // namespace

extern "C" {

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_buffer(context, flags, size, host_ptr);
  });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* list,
                                    cl_mem_flags flags, size_t size, void* host_ptr,
                                    cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    std::vector<cl_properties> properties = checked_memory_properties(list);
    Ref<Buffer> buffer = create_buffer(context, flags, size, host_ptr);
    buffer->set_property_list(std::move(properties));
    return buffer;
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* info, cl_int* errcode_ret) {
  return create_with<Buffer>(handle, errcode_ret, [&](Buffer& parent) {
    require(parent.parent() == nullptr, CL_INVALID_MEM_OBJECT, "the buffer is a sub-buffer itself");
    const cl_mem_flags all_flags = inherited_flags(parent.flags(), flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE,
            "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    require(fits_within(origin, size, parent.size()), CL_INVALID_VALUE,
            "the region reaches beyond the end of the buffer");
    require(origin % compiler::kBufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the origin is not aligned to CL_DEVICE_MEM_BASE_ADDR_ALIGN");
    return make<Buffer>(parent, all_flags, ByteRange{origin, origin + size});
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retain<Memory>(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return release<Memory>(memory); }

cl_int clSetMemObjectDestructorCallback(cl_mem handle, DestructorCallback function,
                                        void* user_data) {
  return with<Memory>(handle, [&](Memory& memory) {
    require(function != nullptr, CL_INVALID_VALUE, "the callback is NULL");
    memory.add_destructor_callback(function, user_data);
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t size, void* value,
                          size_t* size_ret) {
  return with<Memory>(handle, [&](Memory& memory) {
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_MEM_TYPE: return answer.as<cl_mem_object_type>(memory.type());
      case CL_MEM_FLAGS: return answer.as<cl_mem_flags>(memory.flags());
      case CL_MEM_SIZE: return answer.as<size_t>(memory.size());
      case CL_MEM_HOST_PTR: return answer.as<void*>(memory.host_pointer());
      case CL_MEM_MAP_COUNT: return answer.as<cl_uint>(memory.mappings().count());
      case CL_MEM_REFERENCE_COUNT: return answer.as<cl_uint>(memory.reference_count());
      case CL_MEM_CONTEXT: return answer.as<cl_context>(memory.context().handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer.as<cl_mem>(memory.parent() ? memory.parent()->handle() : nullptr);
      case CL_MEM_OFFSET: return answer.as<size_t>(Buffer::matches(memory) ? memory.origin() : 0);
      case CL_MEM_USES_SVM_POINTER: return answer.as<cl_bool>(CL_FALSE);
      case CL_MEM_PROPERTIES: return answer.list<cl_properties>(memory.property_list());
      default: Answer::unknown();
    }
  });
}

// Objects migrate on demand in any case; this only starts it early.
cl_int clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    require(count != 0 && handles != nullptr, CL_INVALID_VALUE, "no memory object is given");
    require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
            CL_INVALID_VALUE, "there is no such migration flag");
    std::vector<Ref<Memory>> objects;
    for (const cl_mem memory : std::span(handles, count)) {
      objects.push_back(checked_beside<Memory>(queue, memory));
    }
    enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS,
            flags == 0 ? migrate_command(objects) : Command(), {wait_count, waits, event});
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
