# What each filter gets for its memory, with a line at the cap if there is one.
if (cap > 0) {
    set arrow from first cap, graph 0 to first cap, graph 1 nohead back lc rgb faint lw 1 dt 3
    set label 'your cap' at first cap, graph 1 offset screen dx(3), -dy(7) font small textcolor rgb faint
}
plot for [b = first:last] data index b using col_bits:col_outcome with lines ls owner(b), \
     for [b = first:last] data index b using col_bits:col_outcome with points ls owner(b) dt solid
