int own_profiler;
