// SPDX-License-Identifier: BSD-3-Clause
/* A program that spends its time in calls: virtual ones, containers, and 256 kinds of kernel. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#define KEEP __attribute__((noinline))

struct Kernel {
	virtual ~Kernel() = default;
	virtual unsigned apply(unsigned x) const = 0;
};

KEEP static unsigned mix(unsigned x)
{
	return (x ^ x >> 15) * 2246822519u;
}

/* From some nanoseconds to some tens of microseconds, so that no one threshold settles them all. */
template <unsigned N> struct Rounds : Kernel {
	KEEP unsigned apply(unsigned x) const override
	{
		for (unsigned i = 0; i < 1u << N % 15; i++)
			x = mix(x + N);
		return x;
	}
};

using Kernels = std::vector<std::unique_ptr<Kernel>>;

template <unsigned... N> static Kernels make_kernels(std::integer_sequence<unsigned, N...>)
{
	Kernel *all[] = { new Rounds<N>... };

	return Kernels(std::begin(all), std::end(all));
}

KEEP static unsigned apply_all(const Kernels &kernels, unsigned x)
{
	for (const auto &kernel : kernels)
		x = kernel->apply(x);
	return x;
}

KEEP static unsigned count_words(unsigned x)
{
	std::map<std::string, unsigned> words;

	for (int i = 0; i < 10000; i++)
		words[std::to_string((x = mix(x + 1)) % 3000)]++;
	return x + (unsigned)words.size();
}

KEEP static unsigned sort_numbers(unsigned x)
{
	std::vector<unsigned> numbers(20000);

	std::generate(numbers.begin(), numbers.end(), [&] { return x = mix(x + 1); });
	std::sort(numbers.begin(), numbers.end(),
		  [](unsigned a, unsigned b) { return mix(a) < mix(b); });
	return numbers[0];
}

int main(int, char **argv)
{
	Kernels kernels = make_kernels(std::make_integer_sequence<unsigned, 256>());
	unsigned x = 1;

	for (int step = atoi(argv[1]); step > 0; step--)
		x = sort_numbers(count_words(apply_all(kernels, x)));
	printf("%u\n", x);
}
