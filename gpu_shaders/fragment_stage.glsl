#define MyPixel gl_FragCoord.xy
/* A mirrored primitive's faces wind the other way round. */
#define MyIsFront (gl_FrontFacing == (sn_handedness > 0.0))
