// A wave that runs along X. Give the shape plenty of columns.
uniform float height = 0.12; // range(0, 1)
uniform float waves = 1.5;   // range(0, 8)
uniform float speed = 0.5;   // range(-4, 4)

vec4 MyVert()
{
  float frequency = waves * 3.14159265;
  float phase = MyPosition.x * frequency - MyTime * speed * 6.28318531;
  MyPosition.z += height * sin(phase);
  // The normal must lean with the slope, or the lighting would stay flat.
  MyNormal.x -= MyNormal.z * height * frequency * cos(phase);
  return MyDefaultVert();
}
