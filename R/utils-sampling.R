# At most `size` of `count` positions, in order, from the core's sampler
sample_positions <- function(count, size) cpp_sample(count, size)

# Numbers between 0 and 1 that look uniform, with no use of R's generator
hashed_uniforms <- function(count) cpp_uniforms(count)
