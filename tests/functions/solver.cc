// SPDX-License-Identifier: BSD-3-Clause
/* Exceptions, and the names of C++. It is built with -fnon-call-exceptions. */
#include <signal.h>

#include "program.h"

static volatile int sink;

namespace solver
{
struct Guard {
	KEEP ~Guard()
	{
		sink += 100;
	}
};

KEEP void throws(int n)
{
	usleep(NAP_US);
	if (n)
		throw n;
}

KEEP void passes_on(int n)
{
	Guard guard;

	throws(n);
}

KEEP int catches(int n)
{
	try {
		passes_on(n);
	} catch (int thrown) {
		return thrown;
	}
	return 0;
}

KEEP void throws_to_main()
{
	usleep(NAP_US);
	throw 1;
}

/* Its first instruction faults. */
KEEP int faults(const int *pointer)
{
	return *pointer;
}

KEEP int overloaded(int n)
{
	return sink + n;
}

KEEP int overloaded(double x, double y)
{
	return sink + (int)(x * y);
}

template <typename T, int N> KEEP T scaled(T x)
{
	return x * N + sink;
}

namespace
{
KEEP int hidden()
{
	return sink;
}
} // namespace

struct Left {
	virtual int left()
	{
		return 1;
	}
};

struct Right {
	virtual int right() = 0;
};

struct Both : Left, Right {
	KEEP int right() override
	{
		return sink + left();
	}
};

KEEP int dispatches(Right &object)
{
	return object.right();
}
} // namespace solver

static void on_fault(int)
{
	throw 2;
}

int main()
{
	solver::Both both;

	printf("%d\n", solver::catches(0) + solver::catches(5));
	TIMED(
		"solver::throws_to_main",
		try { solver::throws_to_main(); } catch (int) { sink++; });
	signal(SIGSEGV, on_fault);
	try {
		printf("%d\n", solver::faults(nullptr));
	} catch (int thrown) {
		printf("caught %d\n", thrown);
	}
	printf("%d\n", solver::overloaded(1) + solver::overloaded(2, 3));
	printf("%g %d\n", solver::scaled<double, 2>(1.5), solver::scaled<int, 3>(2));
	printf("%d %d\n", solver::hidden(), solver::dispatches(both));
}
