// Direct gravity in a star cluster, where strict arithmetic keeps the force loop scalar.
// property: not_vectorized
// routine: accelerate
// build: g++ -O3 -march=native -g $SOURCE -o app
// run: ./app
// cured-build: g++ -O3 -march=native -g -ffast-math $SOURCE -o app
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

struct Stars {
	std::vector<float> x, y, z;
};

static void accelerate(const Stars &at, Stars &speed, float dt)
{
	const size_t n = at.x.size();
	for (size_t i = 0; i < n; i++) {
		float ax = 0, ay = 0, az = 0;
		for (size_t j = 0; j < n; j++) {
			const float dx = at.x[j] - at.x[i], dy = at.y[j] - at.y[i],
				    dz = at.z[j] - at.z[i];
			const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
			const float pull = inverse * inverse * inverse;
			ax += pull * dx;
			ay += pull * dy;
			az += pull * dz;
		}
		speed.x[i] += dt * ax / n;
		speed.y[i] += dt * ay / n;
		speed.z[i] += dt * az / n;
	}
}

int main()
{
	const size_t n = 2048;
	const float dt = 0.005f;
	const std::vector<float> zero(n);
	Stars at{zero, zero, zero}, speed = at;
	std::mt19937 random(11);
	std::normal_distribution<float> normal;
	for (auto *axis : {&at.x, &at.y, &at.z})
		for (float &value : *axis)
			value = normal(random);
	for (int step = 0; step < 150; step++) {
		accelerate(at, speed, dt);
		for (size_t i = 0; i < n; i++) {
			at.x[i] += dt * speed.x[i];
			at.y[i] += dt * speed.y[i];
			at.z[i] += dt * speed.z[i];
		}
	}
	std::printf("first star at x = %.4f\n", at.x[0]);
}
