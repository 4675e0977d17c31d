//! A Vulkan object that is destroyed with its owner.

use std::sync::Arc;

use ash::vk;

use super::context::Context;

type Destroy<Handle> = unsafe fn(&ash::Device, Handle, Option<&vk::AllocationCallbacks<'_>>);

/// It keeps its device open.
pub struct Owned<Handle: Copy> {
    pub handle: Handle,
    pub context: Arc<Context>,
    destroy: Destroy<Handle>,
}

impl<Handle: Copy> Owned<Handle> {
    /// `handle` must be new, and from this context's device.
    pub fn new(context: &Arc<Context>, handle: Handle, destroy: Destroy<Handle>) -> Self {
        Self {
            handle,
            context: context.clone(),
            destroy,
        }
    }
}

impl<Handle: Copy> Drop for Owned<Handle> {
    fn drop(&mut self) {
        if !self.context.is_hung() {
            // SAFETY: no submission that uses it is running. The handle came from this device, and is destroyed once.
            unsafe { (self.destroy)(&self.context.device, self.handle, None) };
        }
    }
}
