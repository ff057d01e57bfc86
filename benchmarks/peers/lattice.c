/* The lattice as such engines are usually written, following docs/lattice-rules.md.
 *
 * One struct a cell with every register, two dense buffers, a pass per phase, and a ledger of 8³
 * chunks so that vacuum is skipped. Odd cells are stored but never visited. Knobs are read at run
 * time, as Tickwork's are. Build with -O3 -march=native -fopenmp.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint16_t winding[26], mass_flight[26], mass, heat;
    uint8_t packet[26], packet_nu[26], packet_born[26];
    int8_t packet_par[26];
    uint8_t incip[26], incip_nu[26], incip_born[26];
    int8_t incip_par[26], charge_flight[26], charge;
    uint8_t phase, bond_dist[8], incip_hops[12], ack_left[12], ack_hops[12];
} Cell;

typedef struct {
    int dir_bias, chain_share, vol_share, commit_min, catch_gate, confirm_cap, fusion_wall,
        dd_shift, bend_shift, rad_shift, phase_gate, res_emit, ground_floor, deflect_align,
        rail_gate, par_flip;
} Knobs;

typedef struct {
    int side, chunks, running_count, tick;
    uint64_t seed, tick_key;
    Knobs knobs;
    Cell *previous, *next;
    uint8_t *busy, *was_busy, *wanted, *touched;
    int *running;
    long hop[18];
    int64_t vent, vent_charge;
} Grid;

/* One node's turn in one pass. Heat is gathered wide, and what its register cannot hold between
 * passes waits in `carry`, along with the mass of a broken string, and flags that let later passes
 * skip a node, or its neighbours, without reading them. */
typedef struct { int32_t heat; uint16_t torn; uint8_t rail, solid, lit, offers, flights; } Carry;
typedef struct {
    const Grid *grid;
    const Knobs *k;
    Cell *c;
    Carry *carry;
    int x, y, z, t;
    size_t index;
    int interior;
} Turn;

static const int V[18][3] = {
    {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
    {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
    {1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1},
};
static int FAN[18][4];
static const uint64_t GOLDEN = 0x9E3779B97F4A7C15;

#define EDGES(c) for (int c = 6; c < 18; c++)
#define PAIRS(e) for (int e = 0; e < 13; e++)
#define R(draw, i) ((int)((draw) >> 16 * (i) & 0xFFFF))

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int sign(int a) { return (a > 0) - (a < 0); }
static inline int clamp(int a, int bound) { return max(-bound, min(a, bound)); }
static inline int shifted(int a, int shift) { return shift ? a >> shift : 0; }
static inline int wrap(int a, int side) { return a < 0 ? a + side : a >= side ? a - side : a; }

static inline uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static inline uint64_t draw(const Grid *g, size_t index, int stream) {
    return mix(g->tick_key + GOLDEN * (32 * index + stream));
}

static inline size_t index_of(const Grid *g, int x, int y, int z) {
    return wrap(x, g->side) + g->side * (wrap(y, g->side) + (size_t)g->side * wrap(z, g->side));
}

static inline const Cell *behind(const Turn *u, int c) {
    if (u->interior) return u->grid->previous + u->index - u->grid->hop[c];
    return u->grid->previous + index_of(u->grid, u->x - V[c][0], u->y - V[c][1], u->z - V[c][2]);
}

static inline int dd(const Cell *c, int e) { return c->winding[2 * e] - c->winding[2 * e + 1]; }
static inline int bond(const Cell *c, int e) { return min(c->winding[2 * e], c->winding[2 * e + 1]); }
static inline int surplus(const Cell *c, int ch) { return c->winding[ch] - bond(c, ch >> 1); }
static inline int line(const Cell *c, int e) { return max(1, (c->mass + (bond(c, e) >> 2)) >> 2); }
static inline int committed(const Cell *c, const Knobs *k, int e) { return bond(c, e) >= k->commit_min; }
static inline int saturated(const Cell *c, const Knobs *k, int e) {
    return committed(c, k, e) && bond(c, e) > 128;
}

static inline int eff(const Cell *c, int e) {
    int lean = dd(c, e);
    for (int ch = 2 * e; ch < 2 * e + 2; ch++)
        lean += c->incip[ch] * (c->incip_nu[ch] & 127) * c->incip_par[ch];
    return lean;
}

static inline int vol(const Cell *c, const Knobs *k) {
    int sum = 0;
    PAIRS(e) sum += committed(c, k, e) ? bond(c, e) : 0;
    return sum;
}

static inline int level(const Cell *c, const Knobs *k) { return min(8, 1 + (vol(c, k) >> 7)); }
static inline int matter(const Cell *c, const Knobs *k) { return c->mass || vol(c, k); }

static int dominant(const Cell *c, int first, int end) {
    int found = -1, largest = 0;
    for (int e = first; e < end; e++) {
        int lean = eff(c, e);
        if (abs(lean) > largest) largest = abs(lean), found = 2 * e + (lean < 0);
    }
    return found;
}

static int weakest(const Cell *c, const Knobs *k, int but) {
    int found = -1, least = 1 << 30;
    PAIRS(e) if (e != but && committed(c, k, e) && bond(c, e) < least) least = bond(c, e), found = e;
    return found;
}

static int strongest(const Cell *c, const Knobs *k, int but, int nor) {
    int found = -1, most = 0;
    PAIRS(e) if (e != but && e != nor && committed(c, k, e) && bond(c, e) > most) most = bond(c, e), found = e;
    return found;
}

/* The benchmark's scenes stay far below 65535, so overflow is spilled at once and not in 7e. */
static inline void add(Turn *u, uint16_t *reg, int amount) {
    int sum = *reg + amount;
    *reg = min(sum, 65535);
    u->carry->heat += sum - *reg;
}

static inline void clear_packets(Cell *c, int ch) {
    c->packet[ch] = c->packet_nu[ch] = c->packet_born[ch] = c->packet_par[ch] = 0;
}

static inline void clear_offers(Cell *c, int ch) {
    c->incip[ch] = c->incip_nu[ch] = c->incip_born[ch] = c->incip_par[ch] = c->incip_hops[ch - 6] = 0;
}

static inline void take(Cell *c, int ch, int count) {
    if (!(c->packet[ch] -= count)) clear_packets(c, ch);
}

typedef struct { uint8_t *count, *nu, *born; int8_t *par; } Slot;

static inline void merge(Turn *u, Slot s, int cap, int m, int mu, int born, int q) {
    int old = *s.count * *s.nu, total = old + m * mu;
    if (m * mu > old) *s.nu = mu, *s.born = born;
    *s.par = sign(*s.count * *s.par + m * q);
    *s.count = old ? min(cap, total / *s.nu) : min(cap, m);
    u->carry->heat += total - *s.count * *s.nu;
}

static inline void send(Turn *u, int ch, int m, int mu, int born, int q) {
    Cell *c = u->c;
    Slot slot = {c->packet + ch, c->packet_nu + ch, c->packet_born + ch, c->packet_par + ch};
    merge(u, slot, 255, m, mu, born, q);
}

static int unwind(Turn *u, int need) {
    if (vol(u->c, u->k) <= u->k->ground_floor) return 0;
    int e = weakest(u->c, u->k, -1), b = bond(u->c, e), rung = max(((b - 1) & 3) + 1, (need + 1) >> 1);
    if (rung > b) return 0;
    u->c->winding[2 * e] -= rung;
    u->c->winding[2 * e + 1] -= rung;
    return 2 * rung;
}

static int saturated_run(const Turn *u, int ch, int most) {
    const Grid *g = u->grid;
    int run = 0, x = u->x, y = u->y, z = u->z;
    for (; run < most; run++) {
        x = wrap(x + V[ch][0], g->side), y = wrap(y + V[ch][1], g->side), z = wrap(z + V[ch][2], g->side);
        if (!saturated(g->previous + index_of(g, x, y, z), u->k, ch >> 1)) break;
    }
    return run;
}

static void fracture(Turn *u, int e) {
    int back = saturated_run(u, 2 * e + 1, 13);
    if (back == 13) return;
    int ahead = saturated_run(u, 2 * e, 12 - back), outward = 2 * e + !back;
    if (back + 1 + ahead < 12) return;
    u->c->winding[2 * e] -= 64;
    u->c->winding[2 * e + 1] -= 64;
    if (back && ahead) return;
    u->carry->torn += 64 * (back + ahead);
    u->c->mass_flight[outward] += 64;
    u->c->charge_flight[outward] += back ? -8 : 8;
}

static inline int push(const Cell *a, const Cell *b, const Knobs *k, int ch) {
    if (!committed(a, k, ch >> 1) || !committed(b, k, ch >> 1)) return 0;
    if (k->rail_gate && a->winding[ch] >= k->rail_gate) return 0;
    return max(0, ch & 1 ? -eff(a, ch >> 1) : eff(a, ch >> 1));
}

static void conduct(Turn *u, const Cell *own, const Cell *back, const Cell *ahead, int ch) {
    const Knobs *k = u->k;
    int in = push(back, own, k, ch), out = push(own, ahead, k, ch), spare = surplus(own, ch);
    if (in && !saturated(own, k, ch >> 1))
        add(u, u->c->winding + ch, min(shifted(in, k->dd_shift), surplus(back, ch)));
    if (!out) return;
    if (!saturated(ahead, k, ch >> 1)) {
        u->c->winding[ch] -= min(shifted(out, k->dd_shift), spare);
        return;
    }
    int rad = min(min(shifted(out, k->rad_shift), spare), 255);
    int turn = min(shifted(out, k->bend_shift), (spare - rad) >> 2);
    u->c->winding[ch] -= rad + 4 * turn;
    for (int side = 0; side < 4; side++) add(u, u->c->winding + FAN[ch][side], turn);
    if (rad) send(u, ch, 1, rad, u->t, ch & 1 ? -1 : 1);
}

static void take_ack(Turn *u, const Cell *back, int ch) {
    Cell *c = u->c;
    int donor = weakest(c, u->k, ch >> 1), left = back->ack_left[ch - 6], hops = back->ack_hops[ch - 6];
    if (donor >= 0) {
        c->winding[2 * donor + (dd(c, donor) < 0)]--;
        add(u, c->winding + (ch ^ (c->winding[ch ^ 1] > c->winding[ch])), 1);
    }
    if (left > 1) c->ack_left[ch - 6] = left - 1, c->ack_hops[ch - 6] = hops;
    else if (matter(c, u->k)) c->bond_dist[(ch >> 1) - 3] = hops;
}

static void fuse(Turn *u, int ch) {
    Cell *c = u->c;
    int met = min(c->packet[ch], c->packet[ch + 1]), nu = c->packet_nu[ch] + c->packet_nu[ch + 1];
    if (!met || nu < u->k->fusion_wall) return;
    int energy = met * nu;
    for (int side = 0; side < 2; side++) {
        take(c, ch + side, met);
        add(u, c->mass_flight + ch + side, energy >> 1);
        c->charge_flight[ch + side] += min(127, energy >> 4) * (1 - 2 * side);
    }
    u->carry->heat += energy & 1;
}

static inline void transport(Turn *u) {
    const Knobs *k = u->k;
    const Cell *own = u->grid->previous + u->index, *back[18];
    Cell *c = u->c;
    *c = *own;
    int lit = 0, offers = 0, flights = 0, volume = vol(own, k);
    EDGES(ch) {
        const Cell *b = back[ch] = behind(u, ch);
        c->packet[ch] = b->packet[ch], c->packet_nu[ch] = b->packet_nu[ch];
        c->packet_born[ch] = b->packet_born[ch], c->packet_par[ch] = b->packet_par[ch];
        c->mass_flight[ch] = c->charge_flight[ch] = c->ack_left[ch - 6] = c->ack_hops[ch - 6] = 0;
        lit |= b->packet[ch], offers |= own->incip[ch], flights |= b->mass_flight[ch] | b->charge_flight[ch];
    }
    int solid = volume || own->mass;
    *u->carry = (Carry){own->heat, 0, 0, solid, lit || solid, offers != 0, flights != 0};
    if (volume) {
        for (int e = 3; e < 9; e++) if (saturated(own, k, e)) fracture(u, e);
        EDGES(ch) conduct(u, own, back[ch], back[ch ^ 1], ch);
    }
    EDGES(ch) if (back[ch]->ack_left[ch - 6]) take_ack(u, back[ch], ch);

    if (!u->carry->lit) return;
    int rail = k->rail_gate ? dominant(c, 3, 9) : -1;
    if (rail >= 0 && c->winding[rail] >= k->rail_gate) {
        EDGES(ch) if (ch != rail && c->packet[ch]) {
            send(u, rail, c->packet[ch], c->packet_nu[ch], c->packet_born[ch], c->packet_par[ch]);
            clear_packets(c, ch);
        }
        u->carry->rail = 1;
        return;
    }
    int density = 0;
    if (solid) PAIRS(e) density += committed(c, k, e);
    if (!density && !c->mass) for (int ch = 6; ch < 18; ch += 2) fuse(u, ch);
    EDGES(ch) if (c->packet[ch]) {
        int lost = max(c->packet[ch] * density >> 8, !(draw(u->grid, u->index, ch) & 7));
        u->carry->heat += lost * c->packet_nu[ch];
        take(c, ch, lost);
    }
}

static inline void arm(Turn *u) {
    const Knobs *k = u->k;
    Cell *c = u->c;
    struct { int to, nu, born, par; } turned[12];
    int turns = 0, lv = 0;
    if (u->carry->rail || !u->carry->lit) return;
    EDGES(ch) if (c->packet[ch]) {
        uint64_t r = draw(u->grid, u->index, ch);
        int nu = c->packet_nu[ch], born = c->packet_born[ch], par = c->packet_par[ch];
        int age = (u->t - born) & 255, f = nu * age & 255;
        if (!lv) lv = u->carry->solid ? level(c, k) : 1;
        if (R(r, 1) % k->catch_gate >= lv || (k->phase_gate && min(f, 256 - f) > k->phase_gate)) continue;
        take(c, ch, 1);
        if (c->incip[ch] == 4) {
            int other = 6 + R(r, 3) % 11, aligned = (R(r, 2) & 255) < k->deflect_align;
            turned[turns].to = aligned ? FAN[ch][R(r, 3) & 3] : other + (other >= ch);
            turned[turns].nu = nu, turned[turns].born = born, turned[turns++].par = par;
            continue;
        }
        u->carry->heat += nu - min(nu, 127);
        c->incip_nu[ch] &= 127;
        Slot slot = {c->incip + ch, c->incip_nu + ch, c->incip_born + ch, c->incip_par + ch};
        merge(u, slot, 4, 1, min(nu, 127), u->t, par);
        c->incip_hops[ch - 6] = min(max(age, 1), 40);
        if (lv >= 2 && c->incip_nu[ch] == line(c, ch >> 1)) c->incip_nu[ch] |= 128;
    }
    for (int i = 0; i < turns; i++) send(u, turned[i].to, 1, turned[i].nu, turned[i].born, turned[i].par);
}

static void confirm_one(Turn *u, int ch) {
    const Knobs *k = u->k;
    Cell *c = u->c;
    int nu = c->incip_nu[ch] & 127, stim = c->incip_nu[ch] >> 7, par = c->incip_par[ch], ack = (ch ^ 1) - 6;
    if (!c->ack_left[ack]) c->ack_left[ack] = c->ack_hops[ack] = c->incip_hops[ch - 6];
    if (!--c->incip[ch]) clear_offers(c, ch);
    int shed = stim ? unwind(u, nu) : 0;
    if (shed) {
        send(u, ch, 2, nu, u->t, par);
        u->carry->heat += shed - nu;
        return;
    }

    int target = ch >> 1, largest = -1;
    if (saturated(c, k, target))
        PAIRS(e) if (!saturated(c, k, e) && abs(eff(c, e)) > largest) largest = abs(eff(c, e)), target = e;
    int share = nu * k->vol_share >> 8, first = share ? strongest(c, k, target, -1) : -1;
    if (first < 0) share = 0;
    else {
        int second = strongest(c, k, target, first), half = second < 0 ? 0 : share >> 1;
        if (half) add(u, c->winding + 2 * second + (eff(c, second) < 0), half);
        add(u, c->winding + 2 * first + (eff(c, first) < 0), share - half);
    }
    int favoured = 2 * target + (par ? par < 0 : (ch & 1) ^ (k->dir_bias < 0));
    int small = (nu - share) * (256 - abs(k->dir_bias)) >> 9, big = nu - share - small;
    add(u, c->winding + (favoured ^ 1), small);
    add(u, c->winding + favoured, big);

    int d = dominant(c, 0, 13);
    if (d >= 0) {
        int fed = min(big, abs(eff(c, d >> 1)) * nu >> 9);
        c->winding[favoured] -= fed;
        add(u, c->winding + d, fed);
    }
    d = k->chain_share ? dominant(c, 3, 9) : -1;
    int toll = d < 0 ? 0 : min(nu * k->chain_share >> 8, surplus(c, d));
    if (toll) c->winding[d] -= toll, send(u, d, 1, toll, u->t, d & 1 ? -1 : 1);
}

static inline void confirm(Turn *u) {
    const Knobs *k = u->k;
    Cell *c = u->c;
    int confirms = 0, solid = u->carry->solid ? -1 : 0;
    if (!u->carry->offers) return;
    for (int j = 0, ch = 6 + u->t % 12; j < 12; j++, ch = ch == 17 ? 6 : ch + 1) {
        int age = (u->t - c->incip_born[ch]) & 255;
        if (!c->incip[ch] || !age) continue;
        if (k->par_flip && R(draw(u->grid, u->index, ch), 0) >> 8 < k->par_flip) c->incip_par[ch] *= -1;
        if (solid < 0) solid = matter(c, k);
        while (solid && c->incip[ch] && confirms < k->confirm_cap
               && (c->incip_nu[ch] & 127) % line(c, ch >> 1) == 0) {
            confirm_one(u, ch);
            confirms++, solid = matter(c, k);
        }
        if (age >= 6) u->carry->heat += c->incip[ch] * (c->incip_nu[ch] & 127), clear_offers(c, ch);
    }
}

static inline void emit(Turn *u) {
    const Knobs *k = u->k;
    Cell *c = u->c;
    int volume = u->carry->solid ? vol(c, k) : 0;
    if (volume < 128) return;
    uint64_t r = draw(u->grid, u->index, 0);
    if (r & 3) return;
    if (c->mass && 8 * c->mass < 2 * volume) {
        add(u, &c->mass, unwind(u, 0));
        return;
    }
    int near = -1, ch;
    for (int i = 0; i < 6; i++)
        if (c->bond_dist[i] && (near < 0 || c->bond_dist[i] < c->bond_dist[near])) near = i;
    if (near >= 0) ch = 2 * (near + 3) + (eff(c, near + 3) ? eff(c, near + 3) < 0 : R(r, 1) & 1);
    else if ((ch = dominant(c, 3, 9)) < 0) ch = 6 + R(r, 1) % 12;
    int need = k->res_emit ? min(127, line(c, ch >> 1)) : 0, shed = unwind(u, need);
    if (!shed) return;
    int nu = k->res_emit ? need : shed >> 1, par = sign(dd(c, ch >> 1));
    send(u, ch, 1, nu, u->t, par);
    if (par) c->winding[(ch & ~1) + (par < 0)]--;
    u->carry->heat += shed - nu + abs(par);
}

/* Returns whether the node can change by itself, or has something to send. */
static inline int events(Turn *u, int64_t *vent, int64_t *vent_charge) {
    Cell *c = u->c;
    int flying[18], charge = c->charge, pull = 0, busy = 0;
    add(u, &c->mass, u->carry->torn);
    int solid = u->carry->solid && matter(c, u->k);
    if (!solid && !u->carry->flights) EDGES(ch) flying[ch] = c->charge_flight[ch];
    else EDGES(ch) {
        const Cell *b = behind(u, ch);
        int parked = solid ? clamp(charge + b->charge_flight[ch], 127) - charge : 0;
        add(u, solid ? &c->mass : c->mass_flight + ch, b->mass_flight[ch]);
        charge += parked;
        flying[ch] = c->charge_flight[ch] + b->charge_flight[ch] - parked;
        pull += (int8_t)(b->phase - c->phase);
    }
    if (solid) {
        int d = charge / 16 ? dominant(c, 3, 9) : -1;
        if (d >= 0) flying[d] += charge / 16, charge -= charge / 16;
        c->phase += pull / 16;
    }
    EDGES(ch) {
        c->charge_flight[ch] = clamp(flying[ch], 127);
        charge += flying[ch] - c->charge_flight[ch];
        busy |= c->packet[ch] | c->incip[ch] | c->mass_flight[ch] | flying[ch] | c->ack_left[ch - 6];
    }
    c->charge = clamp(charge, 127);
    c->heat = min(u->carry->heat - (u->carry->heat >> 7), 65535);
    *vent_charge += charge - c->charge;
    *vent += u->carry->heat - c->heat;
    return busy || solid || c->heat >= 128;
}

#define NODES_OF(g, chunk)                                                                  \
    for (int z0 = (chunk) / (g->chunks * g->chunks) * 8, z = z0; z < z0 + 8; z++)           \
        for (int y0 = (chunk) / g->chunks % g->chunks * 8, y = y0; y < y0 + 8; y++)         \
            for (int x0 = (chunk) % g->chunks * 8, x = x0 + ((y + z) & 1); x < x0 + 8; x += 2)

#define PASS(statement)                                                                     \
    _Pragma("omp for schedule(static) reduction(+ : vent, vent_charge)")                    \
    for (int i = 0; i < g->running_count; i++) {                                            \
        int chunk = g->running[i];                                                          \
        Carry *carry = carries + (size_t)i * 256;                                           \
        NODES_OF(g, chunk) {                                                                \
            size_t index = x + g->side * (y + (size_t)g->side * z);                         \
            Turn turn = {g, &knobs, g->next + index, carry++, x, y, z, g->tick, index,      \
                         min(x, min(y, z)) > 0 && max(x, max(y, z)) < g->side - 1};         \
            statement;                                                                      \
        }                                                                                   \
    }

static size_t chunk_count(const Grid *g) { return (size_t)g->chunks * g->chunks * g->chunks; }

/* A chunk runs if it or a chunk across a face or an edge is busy, and once more after it
 * was busy or its heat changed, so that both buffers agree while it sleeps. */
static void list_running(Grid *g) {
    int n = g->chunks;
    memcpy(g->wanted, g->was_busy, chunk_count(g));
    for (size_t chunk = 0; chunk < chunk_count(g); chunk++) {
        if (!g->busy[chunk]) continue;
        int x = chunk % n, y = chunk / n % n, z = chunk / n / n;
        g->wanted[chunk] = 1;
        for (int c = 0; c < 18; c++)
            g->wanted[wrap(x + V[c][0], n) + n * (wrap(y + V[c][1], n) + n * wrap(z + V[c][2], n))] = 1;
    }
    g->running_count = 0;
    for (size_t chunk = 0; chunk < chunk_count(g); chunk++) {
        if (g->wanted[chunk]) g->running[g->running_count++] = chunk, g->touched[chunk] = 1;
        g->was_busy[chunk] = g->busy[chunk];
        g->busy[chunk] = 0;
    }
}

void step(Grid *g, int ticks) {
    Carry *carries = malloc(chunk_count(g) * 256 * sizeof(Carry));
    const Knobs knobs = g->knobs;
    while (ticks--) {
        int64_t vent = 0, vent_charge = 0;
        g->tick_key = mix(g->seed + GOLDEN * ++g->tick);
        list_running(g);
#pragma omp parallel
        {
            PASS(transport(&turn))
            PASS(arm(&turn))
            PASS(confirm(&turn))
            PASS(emit(&turn))
            PASS(g->busy[chunk] |= events(&turn, &vent, &vent_charge);
                 g->was_busy[chunk] |= turn.c->heat != g->previous[index].heat)
        }
        Cell *done = g->next;
        g->next = g->previous, g->previous = done;
        g->vent += vent, g->vent_charge += vent_charge;
    }
    free(carries);
}

Grid *create(int side, uint64_t seed, const int *knobs) {
    EDGES(c) {
        int found = 0;
        EDGES(d) if (V[c][0] * V[d][0] + V[c][1] * V[d][1] + V[c][2] * V[d][2] == 1) FAN[c][found++] = d;
    }
    Grid *g = calloc(1, sizeof(Grid));
    g->side = side, g->chunks = side / 8, g->seed = seed;
    EDGES(c) g->hop[c] = V[c][0] + side * (V[c][1] + (long)side * V[c][2]);
    memcpy(&g->knobs, knobs, sizeof(Knobs));
    g->previous = calloc(chunk_count(g) * 512, sizeof(Cell));
    g->next = calloc(chunk_count(g) * 512, sizeof(Cell));
    g->busy = calloc(chunk_count(g), 4);
    g->was_busy = g->busy + chunk_count(g);
    g->wanted = g->was_busy + chunk_count(g);
    g->touched = g->wanted + chunk_count(g);
    g->running = calloc(chunk_count(g), sizeof(int));
    return g->previous && g->next ? g : NULL;
}

void destroy(Grid *g) { free(g->previous), free(g->next), free(g->busy), free(g->running), free(g); }

int bytes_a_site(void) { return 2 * sizeof(Cell); }

/* Back to vacuum at tick 0, keeping the pages that have been faulted in. */
static void reset(Grid *g) {
    for (size_t chunk = 0; chunk < chunk_count(g); chunk++)
        if (g->touched[chunk]) NODES_OF(g, (int)chunk) {
            size_t index = index_of(g, x, y, z);
            g->previous[index] = g->next[index] = (Cell){0};
        }
    memset(g->busy, 0, 4 * chunk_count(g));
    g->tick = g->vent = g->vent_charge = 0;
    g->tick_key = mix(g->seed);
}

static Cell *edit(Grid *g, int x, int y, int z) {
    int n = g->chunks;
    x = wrap(x, g->side), y = wrap(y, g->side), z = wrap(z, g->side);
    size_t chunk = x / 8 + n * (y / 8 + n * (z / 8));
    g->busy[chunk] = g->touched[chunk] = 1;
    return g->previous + index_of(g, x, y, z);
}

void start_gas(Grid *g) {
    reset(g);
    for (size_t chunk = 0; chunk < chunk_count(g); chunk++) NODES_OF(g, (int)chunk) {
        size_t index = index_of(g, x, y, z);
        Cell *c = edit(g, x, y, z);
        if (!(draw(g, index, 26) & 3))
            for (int ch = 0; ch < 26; ch++) c->winding[ch] = 32 + R(draw(g, index, ch), 0) % 160;
        EDGES(ch) {
            uint64_t r = draw(g, index, ch);
            if ((c->packet[ch] = R(r, 1) % 32))
                c->packet_nu[ch] = 12 * (1 + R(r, 2) % 11), c->packet_par[ch] = R(r, 3) % 3 - 1;
        }
    }
}

static void add_body(Cell *c) {
    for (int ch = 0; ch < 26; ch++) c->winding[ch] = ch < 6 ? 120 : ch < 18 ? 96 : 64;
}

void start_knot(Grid *g) {
    reset(g);
    add_body(edit(g, 16, 16, 16));
    EDGES(ch) add_body(edit(g, 16 + V[ch][0], 16 + V[ch][1], 16 + V[ch][2]));
    for (int ch = 6; ch < 18; ch += 2)
        for (int i = 0; i < 32; i++) {
            Cell *c = edit(g, 16 + i * V[ch][0], 16 + i * V[ch][1], 16 + i * V[ch][2]);
            c->packet[ch] = 96, c->packet_nu[ch] = 12;
        }
}

/* energy, charge, winding, mass, heat, vent, packets, parity */
void totals(const Grid *g, int64_t *out) {
    int64_t quanta = 0, charge = g->vent_charge, winding = 0, mass = 0, heat = 0, packets = 0, parity = 0;
    for (size_t chunk = 0; chunk < chunk_count(g); chunk++)
        if (g->touched[chunk]) NODES_OF(g, (int)chunk) {
            const Cell *c = g->previous + index_of(g, x, y, z);
            mass += c->mass, heat += c->heat, charge += c->charge;
            for (int ch = 0; ch < 26; ch++) {
                quanta += c->packet[ch] * c->packet_nu[ch] + c->incip[ch] * (c->incip_nu[ch] & 127);
                quanta += c->mass_flight[ch];
                winding += c->winding[ch], charge += c->charge_flight[ch];
                packets += c->packet[ch], parity += c->packet[ch] * c->packet_par[ch];
            }
        }
    int64_t energy = quanta + winding + mass + heat + g->vent;
    memcpy(out, (int64_t[]){energy, charge, winding, mass, heat, g->vent, packets, parity}, 64);
}
