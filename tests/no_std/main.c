#include <assert.h>
#include <math.h>

int fit_parabola(const double points[10], double coefficients[3]);

int main(void) {
    const double on_a_parabola[10] = {-2, 17, -1, 6, 0, 1, 1, 2, 2, 9};
    const double above_one_another[10] = {1, 0, 1, 1, 1, 2, 1, 3, 1, 4};
    double c[3];
    assert(fit_parabola(on_a_parabola, c) == 0);
    assert(fabs(c[0] - 1) + fabs(c[1] + 2) + fabs(c[2] - 3) < 1e-12);
    assert(fit_parabola(above_one_another, c) == 1);
    return 0;
}
