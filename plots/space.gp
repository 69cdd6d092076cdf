# Bits per key against the measured rate. Where no false positive was seen, the marker stands at
# the upper limit of the rate and an arrow points to the lower ones.
plot for [b = first:last] data index b using col_rate:col_bits:col_low:col_high \
         with xerrorbars ls owner(b) dt solid lw 1 pt -1, \
     for [b = first:last] data index b using col_rate:col_bits:col_least_bits:col_most_bits \
         with yerrorbars lc rgb pale(owner(b)) lw 4 pt -1, \
     for [b = first:last] data index b using col_rate:col_bits:(column(col_arrow) - column(col_rate)):(0) \
         with vectors head filled size screen dx(6), 25 fixed lc rgb colour[owner(b)] lw 1, \
     for [b = first:last] data index b using col_rate:col_bits with linespoints ls owner(b)
