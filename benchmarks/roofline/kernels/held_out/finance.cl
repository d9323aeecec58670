float normal_below(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// The prices of a European call and put, by the formula of Black and Scholes.
kernel void black_scholes(global const float* spots, global const float* strikes,
                          global const float* years, global float2* prices, float rate,
                          float volatility, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float spot = spots[i], strike = strikes[i], time = years[i];
  float spread = volatility * sqrt(time);
  float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  float discounted = strike * exp(-rate * time);
  float call = spot * normal_below(d1) - discounted * normal_below(d1 - spread);
  prices[i] = (float2)(call, call - spot + discounted);
}

// The price of an American put on a binomial tree: a work-group to an option, an item to a leaf.
kernel void binomial_tree(global const float* spots, global const float* strikes,
                          global float* prices, local float* values, float up, float up_weight,
                          float down_weight) {
  int node = get_local_id(0), option = get_group_id(0);
  int steps = get_local_size(0) - 1;
  float strike = strikes[option];
  float stock = spots[option] * pown(up, 2 * node - steps);
  float value = fmax(strike - stock, 0.0f);
  for (int level = steps; level > 0; level--) {
    values[node] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (node < level) {
      stock *= up;
      value = fmax(down_weight * value + up_weight * values[node + 1], strike - stock);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (node == 0) prices[option] = value;
}

// Never 0, so that it has a logarithm.
float next_uniform(uint* state) {
  *state = *state * 1664525u + 1013904223u;
  return ((*state >> 8) + 1) / 16777216.0f;
}

// What an Asian call pays on one random path of the stock, with Box-Muller's normal steps.
kernel void monte_carlo(global const uint* seeds, global float* payoffs, float spot, float strike,
                        float drift, float spread, int steps, int paths) {
  int path = get_global_id(0);
  if (path >= paths) return;
  uint state = seeds[path];
  float stock = spot, sum = 0;
  for (int step = 0; step < steps; step++) {
    float radius = sqrt(-2 * log(next_uniform(&state)));
    float normal = radius * cos(2 * M_PI_F * next_uniform(&state));
    stock *= exp(drift + spread * normal);
    sum += stock;
  }
  payoffs[path] = fmax(sum / steps - strike, 0.0f);
}
