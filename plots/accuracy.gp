# The measured rate against the predicted one. The diagonal is a series without a marker.
plot for [b = first:last] data index b using col_predicted:(marker[owner(b)] < 0 ? column(col_rate) : NaN) \
         with lines ls owner(b), \
     for [b = first:last] data index b using col_predicted:col_low:(0):(span(col_low, col_high)) \
         with vectors nohead lc rgb colour[owner(b)] lw 1, \
     for [b = first:last] data index b using col_predicted:col_rate:(0):(column(col_limit) > 0 ? column(col_rate) * arrow : NaN) \
         with vectors head filled size screen dx(6), 25 fixed lc rgb colour[owner(b)] lw 1, \
     for [b = first:last] data index b using col_predicted:col_rate with points ls owner(b) dt solid, \
     for [b = first:last] data index b using col_predicted:(column(col_flagged) > 0 ? column(col_rate) : NaN) \
         with points pt 6 ps 2.2 * dot lw 1.2 lc rgb alarm
