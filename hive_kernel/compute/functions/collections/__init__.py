"""Arrays, maps, structs and unions: making them, looking into them and rearranging them."""
