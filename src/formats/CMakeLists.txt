hy_layer(formats hy_base md)
target_sources(hy_formats PRIVATE interactions.c mdp_choices.c)
