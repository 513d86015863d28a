#include "profile.h"

void Idle() {}
