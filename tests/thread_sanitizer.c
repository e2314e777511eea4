/* GLib's mutexes are bare futexes, which ThreadSanitizer does not see. `make sanitize` links this in to show them. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __real_g_mutex_lock(void *mutex);
void __real_g_mutex_unlock(void *mutex);
void __wrap_g_mutex_lock(void *mutex);
void __wrap_g_mutex_unlock(void *mutex);
void __real_g_cond_wait(void *condition, void *mutex);
void __wrap_g_cond_wait(void *condition, void *mutex);
const char *__tsan_default_suppressions(void);

void __wrap_g_mutex_lock(void *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(void *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

void __wrap_g_cond_wait(void *condition, void *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

/* Nor does it see the locks that GLib takes for itself. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\n";
}
